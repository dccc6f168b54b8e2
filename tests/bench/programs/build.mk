# usage: make -B -f build.mk. Compiles each C file of this folder ten times, at gcc's -O2.
HERE := $(dir $(MAKEFILE_LIST))
NAMES := $(basename $(notdir $(wildcard $(HERE)*.c)))

all: $(foreach copy,$(shell seq 10),$(NAMES:%=objects/$(copy)/%.o))

objects/%.o:
	@mkdir -p $(@D)
	@gcc -O2 -g -c -o $@ $(HERE)$(notdir $*).c
