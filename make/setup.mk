# What the targets need beyond cargo, cc and make. `make setup` alone installs what `test` needs,
# and with other targets, as in `make setup demo`, only what those need.

GOALS := $(or $(filter-out setup,$(MAKECMDGOALS)),test)

# Each name must hold across releases: mimalloc's own changes with its version, but not its -dev package's.
SUITE_PACKAGES := lld g++ libc++-dev libc++abi-dev pkg-config libglib2.0-dev libuv1-dev libblocksruntime0 \
	libmimalloc-dev libjemalloc-dev valgrind gdb gobjc gobjc++ libgnustep-base-dev
CLANG_19 := clang-19 libclang-rt-19-dev

PACKAGES_test-aarch64 := g++-aarch64-linux-gnu qemu-user
PACKAGES_test-asan := $(CLANG_19) llvm-19
PACKAGES_test-tsan := $(CLANG_19) llvm-19
PACKAGES_bench := $(if $(GNUSTEP),libmimalloc-dev heaptrack valgrind xvfb $(CLANG_19)) $(if $(GCC_PEER),unar zip)
PACKAGES_lint-python := python3-venv
PACKAGES_test-memlab := $(if $(shell command -v npm),,npm)
PACKAGES_test-debian := debootstrap debian-archive-keyring
PACKAGES_test-programs := unar gnustep-base-runtime textedit.app xvfb xdotool iproute2
PACKAGES_test-install := cmake git

RUNS_TESTS := $(filter quick test test-%,$(GOALS))
# test-debian installs its compiler in its root. This release may not have it.
NAMED_CLANG := $(if $(filter-out test-debian,$(GOALS)),$(filter clang-%,$(CLANG)))
PACKAGES := clang $(NAMED_CLANG) $(if $(RUNS_TESTS),$(SUITE_PACKAGES)) $(foreach goal,$(GOALS),$(PACKAGES_$(goal)))
# Tests build variants with these where the distribution has them.
OPTIONAL_PACKAGES := $(if $(RUNS_TESTS),$(filter-out $(PACKAGES),$(CLANG_19)))

# An order-only prerequisite of whatever needs a package, so that `make -j setup test` works.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

.PHONY: setup
setup: ## Install the missing Debian packages
	@make/install-packages "$(strip $(PACKAGES))" "$(OPTIONAL_PACKAGES)"
