# Builds the extractor against an installed LLVM and runs it. See docs/targets.md.

LLVM_CONFIG ?= llvm-config-22
CLANG_TIDY ?= clang-tidy-22
CLANG_FORMAT ?= clang-format-22
BUILD ?= build
# Where the descriptions go, and for which architectures (all, if empty).
OUT ?= ../targets
ARCHS ?=

SOURCES := $(wildcard *.cpp)
HEADERS := $(wildcard *.h)
CXXFLAGS ?= -O1 -Wall -Wextra
LLVM_CXXFLAGS := $(patsubst -I%,-isystem %,$(shell $(LLVM_CONFIG) --cxxflags))
LLVM_LIBS := $(shell $(LLVM_CONFIG) --ldflags --libs --system-libs) -Wl,-rpath,$(shell $(LLVM_CONFIG) --libdir)

.PHONY: descriptions lint clean

descriptions: $(BUILD)/extract
	$< $(OUT) $(ARCHS)

$(BUILD)/extract: $(SOURCES:%.cpp=$(BUILD)/%.o)
	$(CXX) $^ $(LLVM_LIBS) -o $@

$(BUILD)/%.o: %.cpp $(HEADERS)
	@mkdir -p $(BUILD)
	$(CXX) $(LLVM_CXXFLAGS) $(CXXFLAGS) -c $< -o $@

lint:
	$(CLANG_FORMAT) --dry-run --Werror $(SOURCES) $(HEADERS)
	$(CLANG_TIDY) --quiet $(SOURCES) -- $(LLVM_CXXFLAGS)

clean:
	rm -rf $(BUILD)
