# What the targets need beyond cargo, cc and make.

PACKAGES := clang lld g++ pkg-config libglib2.0-dev libuv1-dev libblocksruntime0

# Tests build variants with these where the distribution has them.
OPTIONAL_PACKAGES := clang-19

# `make setup test-aarch64` and the like also install what that target needs.
PACKAGES_test-aarch64 := g++-aarch64-linux-gnu qemu-user
PACKAGES_test-asan := clang-19 libclang-rt-19-dev
PACKAGES_test-tsan := $(PACKAGES_test-asan)
PACKAGES_test-valgrind := valgrind
PACKAGES_test-install := cmake git
PACKAGES += $(foreach goal,$(MAKECMDGOALS),$(PACKAGES_$(goal)))

# An order-only prerequisite of whatever needs a package, so that `make -j setup test` works.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

.PHONY: setup
setup: ## Install the missing Debian packages
	@make/install-packages "$(PACKAGES)" "$(OPTIONAL_PACKAGES)"
