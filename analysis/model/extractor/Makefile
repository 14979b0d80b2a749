# Builds the extractor against an installed LLVM and runs it. See docs/guides/your-llvm.md.

LLVM_CONFIG ?= llvm-config-22
CLANG_TIDY ?= clang-tidy-22
CLANG_FORMAT ?= clang-format-22
BUILD ?= build
# Where the descriptions go, and for which architectures (all, if empty).
OUT ?= ../targets
ARCHS ?=

SOURCES := $(wildcard *.cpp)
HEADERS := $(wildcard *.h)
# Reading LLVM's headers is most of the work, so it is done once.
AS_ONE_UNIT := $(addprefix -include ,$(filter-out Main.cpp,$(SOURCES)))
CXXFLAGS ?= -O1 -Wall -Wextra
# llvm-config quotes nothing, so the spaces in its folders are escaped here.
SPACE := $() $()
escape = $(subst $(1),$(subst $(SPACE),\$(SPACE),$(1)),$(2))
OBJ_ROOT := $(shell $(LLVM_CONFIG) --obj-root)
INCLUDE_DIR := $(shell $(LLVM_CONFIG) --includedir)
config = $(call escape,$(OBJ_ROOT),$(call escape,$(INCLUDE_DIR),$(shell $(LLVM_CONFIG) $(1))))
LLVM_CXXFLAGS := $(patsubst -I%,-isystem %,$(call config,--cxxflags))
# Only the static libraries export the names of AMDGPU's operands. The libraries that LLVM uses need no headers here.
STATIC_LIBS := $(shell $(LLVM_CONFIG) --link-static --libs all-targets 2>/dev/null)
SYSTEM_LIBS := $(shell $(LLVM_CONFIG) --link-static --system-libs 2>/dev/null)
ifeq ($(shell uname),Linux)
SYSTEM_LIBS := $(patsubst -lz,-l:libz.so.1,$(patsubst -lzstd,-l:libzstd.so.1,$(SYSTEM_LIBS)))
# An older ld turns a newer assembler's `push` from the GOT into a call.
SYSTEM_LIBS += -Wl,--no-relax
else
# AMDGPU's weak symbol may stay undefined.
SYSTEM_LIBS += -Wl,-undefined,dynamic_lookup
endif
LLVM_LIBS := $(call config,--ldflags) -Wl,-rpath,$(call config,--libdir) $(if $(STATIC_LIBS), \
  $(STATIC_LIBS) $(filter-out -lxml2 %z3.so,$(SYSTEM_LIBS)), \
  $(shell $(LLVM_CONFIG) --libs --system-libs))

.PHONY: descriptions lint clean

descriptions: $(BUILD)/extract
	$< $(OUT) $(ARCHS)

$(BUILD)/extract: $(SOURCES) $(HEADERS)
	@mkdir -p $(BUILD)
	$(CXX) $(LLVM_CXXFLAGS) $(CXXFLAGS) $(AS_ONE_UNIT) Main.cpp $(LLVM_LIBS) -o $@

lint:
	$(CLANG_FORMAT) --dry-run --Werror $(SOURCES) $(HEADERS)
	$(CLANG_TIDY) --quiet Main.cpp -- $(LLVM_CXXFLAGS) $(AS_ONE_UNIT)

clean:
	rm -rf $(BUILD)
