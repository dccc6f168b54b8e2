// A function and its tests. Built with -DCARELESS, it allocates once more for each word.
#include <gtest/gtest.h>
#include <sstream>
#include <string>
#include <ustack/gtest.h>
#include <vector>

static std::string last_step;

static std::vector<std::string> split(const std::string &text)
{
	std::istringstream in(text);
	std::vector<std::string> words;

	for (std::string word; in >> word;) {
#ifdef CARELESS
		last_step = "split has found the word " + word;
#endif
		words.push_back(word);
	}
	return words;
}

TEST(Split, Nothing)
{
	EXPECT_TRUE(split("").empty());
}

TEST(Split, TwoWords)
{
	EXPECT_EQ(split("hello world").size(), 2u);
}

TEST(Split, Sentence)
{
	EXPECT_EQ(split("the quick brown fox jumps over the lazy dog").size(), 9u);
}
