# The test runs. T="a b" keeps the tests whose path contains one of its words.

HOST := $(shell uname -m)
LABELS := $(HOST)
# A command to run each test program under.
WRAPPER :=
RUST_TESTS := --rust-tests
HARNESS_FLAGS :=
HARNESS_PROGRAM := $(CARGO) run --quiet --package arcrt-harness --
HARNESS = ulimit -c 0 && $(HARNESS_PROGRAM) --build $(BUILD) \
	--cc '$(CC)' --clang $(CLANG) --clang-flags '$(CLANG_FLAGS)' --labels '$(LABELS)' \
	--wrapper '$(WRAPPER)' $(HARNESS_FLAGS)

.PHONY: test quick
test: all | $(AFTER_SETUP) ## Run every test in every mode (T=word selects some)
	@$(HARNESS) $(or $(T),$(RUST_TESTS))

quick: all | $(AFTER_SETUP) ## Run the C and Objective-C tests in one mode
	@$(HARNESS) --quick $(T)
