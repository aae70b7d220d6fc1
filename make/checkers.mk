# The C and Objective-C suites on another CPU and under checkers. Those that instrument code have a
# build of their own, in a folder of build/. T=word selects tests, and QUICK=1 runs each in one mode.

# Rust's instrumentation needs the sanitizer runtimes of a recent LLVM.
SANITIZER_CLANG ?= clang-19

SUITE = $(if $(QUICK),quick,test) RUST_TESTS= CHECKER=

# For the builds that are only checked: a fraction of a release build's time.
LIGHT_BUILD := $(addprefix CARGO_PROFILE_RELEASE_,OPT_LEVEL=1 LTO=off CODEGEN_UNITS=16)

# A stable compiler takes -Z flags only with this variable, so they are kept to these checks.
UNSTABLE := RUSTC_BOOTSTRAP=1
FIND_STD = std=$$(make/rust-source $(abspath $(CARGO_TARGET_DIR))/rust-source) &&
REBUILT_STD := $(UNSTABLE) __CARGO_TESTS_ONLY_SRC_ROOT=$$std CARGO_UNSTABLE_BUILD_STD=std,panic_unwind

AARCH64 := aarch64-linux-gnu
AARCH64_RUST := aarch64-unknown-linux-gnu
HAS_AARCH64_STD = $(wildcard $(shell rustc --print target-libdir --target $(AARCH64_RUST)))

.PHONY: test-aarch64 test-asan test-tsan test-valgrind test-checked
test-aarch64: | $(AFTER_SETUP) ## Cross-build for aarch64 and run the suites under qemu-user
	+@$(if $(HAS_AARCH64_STD),,$(FIND_STD)) QEMU_LD_PREFIX=/usr/$(AARCH64) $(MAKE) $(SUITE) \
		BUILD=$(BUILD)/aarch64 RUST_TARGET=$(AARCH64_RUST) \
		CARGO_ENV="$(if $(HAS_AARCH64_STD),,$(REBUILT_STD)) CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=$(AARCH64)-gcc" \
		CC='$(CLANG) --target=$(AARCH64)' \
		LD=$(AARCH64)-ld AR=$(AARCH64)-ar NM=$(AARCH64)-nm OBJCOPY=$(AARCH64)-objcopy \
		CHECKER=$(BUILD)/aarch64/lib/checked/$(SONAME) CHECKED_ENV='$(LIGHT_BUILD)' \
		CLANG_FLAGS=--target=$(AARCH64) LABELS='aarch64 qemu' \
		HARNESS_FLAGS='--emulator qemu-aarch64 --slowdown 5'
	@benches/instructions/aarch64 $(AARCH64)-objdump $(BUILD)/aarch64/lib/$(SONAME)

# $(call sanitized,label,sanitizer,more variables for cargo)
sanitized = $(MAKE) $(SUITE) BUILD=$(BUILD)/$1 CARGO_DIR=$(CARGO_TARGET_DIR)/$1 \
	RUST_TARGET=$(HOST)-unknown-linux-gnu \
	CARGO_ENV="$3 $(LIGHT_BUILD) RUSTFLAGS='-Zsanitizer=$2 -Zexternal-clangrt -Cforce-frame-pointers'" \
	CC='$(SANITIZER_CLANG) -fsanitize=$2' CLANG=$(SANITIZER_CLANG) CLANG_FLAGS='-fsanitize=$2' \
	LABELS='$(HOST) $1' HARNESS_FLAGS='--slowdown 5'

# Tests make allocations fail and children crash on purpose, and count live objects for themselves.
SANITIZER_OPTIONS := allocator_may_return_null=1:handle_segv=0

test-asan: | $(AFTER_SETUP) ## Run the suites under AddressSanitizer, the Rust code included
	+@ASAN_OPTIONS=$(SANITIZER_OPTIONS):detect_leaks=0 $(call sanitized,asan,address,$(UNSTABLE))

# ThreadSanitizer must see the locks inside std too.
test-tsan: | $(AFTER_SETUP) ## Run the suites under ThreadSanitizer, the Rust code included
	+@$(FIND_STD) TSAN_OPTIONS=$(SANITIZER_OPTIONS):die_after_fork=0:atexit_sleep_ms=0 \
		$(call sanitized,tsan,thread,$(REBUILT_STD))

test-valgrind: | $(AFTER_SETUP) ## Run the suites under valgrind's memcheck
	+@$(MAKE) $(SUITE) LABELS='$(HOST) valgrind' HARNESS_FLAGS='--slowdown 10 --without static' \
		WRAPPER='valgrind --quiet --error-exitcode=98 --fair-sched=yes'

# Many tests have a child abort on purpose, so crashes are no findings here.
test-checked: $(CHECKER) | $(AFTER_SETUP) ## Run the correct programs under arcrt-check --strict, which must stay silent
	+@$(MAKE) $(SUITE) LABELS='$(HOST) checked' HARNESS_FLAGS='--slowdown 5 --without static' \
		WRAPPER='$(abspath $(BUILD))/bin/arcrt-check --quiet --strict --checks zombies,races,leaks,pools --'

.PHONY: test-debug
test-debug: $(filter $(BUILD)/bin/%,$(CHECKER)) | $(AFTER_SETUP) ## Run the quick suite on a runtime that asserts its own rules
	+@$(MAKE) quick BUILD=$(BUILD)/debug LABELS='$(HOST) debug' CARGO_DIR=$(CARGO_TARGET_DIR)/asserting \
		TOOLS_FROM=$(BUILD) CARGO_ENV='$(LIGHT_BUILD) CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS=true'

.PHONY: test-loom
test-loom: ## Check the concurrent protocols in every order, with loom
	$(CARGO) test --lib --features loom models::
