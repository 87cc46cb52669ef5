# make builds; make demo, make test and make package first install what they need.
# SCI=folder picks a Scilab other than the first on the PATH.

PROFILE ?= release
# Before version 4.4, make hands its own variables to recipes alone.
SCILAB := $(shell SCI="$(SCI)" etc/find-scilab 2>/dev/null)
SCILAB_INCLUDE := $(SCILAB)/include/scilab
SCILAB_VERSION := $(shell awk '/define SCI_VERSION_(MAJOR|MINOR|MAINTENANCE)/ { printf "%s%s", dot, $$3; dot = "." }' \
                    "$(SCILAB_INCLUDE)/version.h" 2>/dev/null)

BUILD := build/scilab-$(SCILAB_VERSION)
LIBRARY := $(BUILD)/libscigpu.so
CORE := $(or $(CARGO_TARGET_DIR),target)/$(PROFILE)/libscigpu.a
SOURCES := $(wildcard gateway/*.cpp gateway/hooks/*.cpp)
OBJECTS := $(patsubst gateway/%.cpp,$(BUILD)/%.o,$(SOURCES))

# NDEBUG matches the class layouts of Scilab's release builds. Hidden inline functions are the gateway's own
# copies, which suit its idea of a node of the syntax tree (gateway/tree.hpp).
COMPILE := $(CXX) -std=c++17 -O2 -DNDEBUG -fPIC -fvisibility-inlines-hidden -fno-semantic-interposition \
           -Wall -Wextra -isystem "$(SCILAB_INCLUDE)" -Irust $(CXXFLAGS)
# nodelete: Scilab's objects point into the library for as long as the process lives.
# -Bsymbolic-functions: the gateway's files call each other directly.
LINK := $(CXX) -shared -Wl,-Bsymbolic-functions -Wl,--exclude-libs,ALL -Wl,-z,nodelete -Wl,--gc-sections -Wl,--strip-debug $(LDFLAGS) \
        $(OBJECTS) $(CORE) -lpthread -ldl -lm

.PHONY: all demo package help test lint test-rust test-scilab test-package test-debian-13 test-unchanged \
        generate bench clean FORCE

all: $(LIBRARY)

# A running Scilab keeps the file that it loaded.
$(LIBRARY): $(OBJECTS) $(CORE) $(BUILD)/LINK.command
	@$(LINK) -o $@.new && mv $@.new $@

$(BUILD)/%.o: gateway/%.cpp $(BUILD)/COMPILE.command
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

# Each changes with its command, as for another profile or another Scilab of the same version.
$(BUILD)/COMPILE.command $(BUILD)/LINK.command: $(BUILD)/%.command: FORCE
	@etc/find-scilab > /dev/null
	@test -n "$(SCILAB_VERSION)" || { echo "Scilab's headers are not in $(SCILAB_INCLUDE). Run: etc/setup"; exit 1; }
	@mkdir -p $(BUILD)
	@echo '$($*)' | cmp -s - $@ || echo '$($*)' > $@

$(CORE): FORCE
	cargo build --locked --profile $(PROFILE) --package scigpu

# -Bsymbolic: the OpenCL loader exports the same names.
build/libtestdriver.so: $(wildcard tests/driver/*pp)
	@mkdir -p build
	$(CXX) -std=c++17 -O1 -fPIC -Wall -Wextra -Werror -shared -Wl,-Bsymbolic -Wl,-z,nodelete \
	    $(filter %.cpp,$^) -ldl -lpthread -o $@

demo:
	etc/setup
	$(MAKE)
	etc/run-scilab demos/main_job.sce

help: jar/scilab_en_US_help.jar

# Scilab 2024.1 with Java now and then hangs after writing the pages.
jar/scilab_en_US_help.jar: $(wildcard help/*.sce help/en_US/*)
	rm -f $@
	for attempt in 1 2 3; do \
	    SCI_JAVA_ENABLE_HEADLESS=1 SCI_DISABLE_TK=1 timeout 90 etc/run-scilab help/builder_help.sce scilab-adv-cli; \
	    status=$$?; [ $$status -eq 124 ] || break; \
	done; exit $$status

package:
	etc/setup package
	$(MAKE) all help
	etc/package $(SCILAB_VERSION)

test:
	etc/setup test
	$(MAKE) lint test-rust test-scilab test-package

# Warnings are errors here alone, so that a newer compiler does not stop a user's build.
lint:
	$(COMPILE) -Werror -fsyntax-only $(SOURCES)
	cargo fmt --check
	cargo clippy --locked --profile quick --all-targets -- -D warnings
	shellcheck .ci/run $$(grep -rlI '^#!/.*sh' etc tests)
	build/python/bin/ruff check tests
	build/python/bin/ruff format --check tests
	build/python/bin/mypy --strict --ignore-missing-imports --cache-dir build/mypy tests/benchmarks/*.py

test-rust:
	cargo test --locked --profile quick

# TESTS="a b" picks files of tests/unit_tests.
test-scilab: all
	tests/run $(TESTS)

test-package: package
	tests/package dist/*.scilab-$(SCILAB_VERSION).*.zip

# Slow, and for root: the same tests on Scilab 2024.1.
test-debian-13:
	etc/in-debian trixie sh -c 'etc/setup test && make PROFILE=$(PROFILE) TESTS="$(TESTS)" test-scilab test-package'

# Slow: Scilab's own tests, with the toolbox loaded and without.
test-unchanged: all
	tests/unchanged

# Rewrites the committed files that are generated from the code.
generate:
	SCIGPU_GENERATE=1 cargo test --locked --profile quick drifted

bench: all
	tests/benchmarks/run

clean:
	rm -rf --one-file-system build target dist jar

-include $(OBJECTS:.o=.d)
