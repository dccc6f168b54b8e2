TESTS += tests/docs/manual.bats tests/docs/pages.bats tests/docs/recipes.bats
