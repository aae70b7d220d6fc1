# The tests on another release of Debian, with its glibc, compilers, linkers and gdb.

RELEASE ?= trixie
ROOTS ?= $(BUILD)/debian

IN_DEBIAN = BUILD=$(BUILD) make/in-debian $(RELEASE) $(ROOTS)/$(RELEASE)
MAKE_IN_DEBIAN = $(IN_DEBIAN) make HARNESS_PROGRAM=$(BUILD)/obj/arcrt-harness

# The quick suite has the checker's tests with optimisation. Its reports differ without.
.PHONY: test-debian
test-debian: runtime checker | $(AFTER_SETUP) ## As root, run the quick suite in a root of Debian's RELEASE=trixie
	$(CARGO) build --quiet --target-dir $(CARGO_TARGET_DIR) --package arcrt-harness
	@install $(CARGO_TARGET_DIR)/debug/arcrt-harness $(BUILD)/obj
	@$(IN_DEBIAN) getconf GNU_LIBC_VERSION
	@$(MAKE_IN_DEBIAN) setup quick
	@$(MAKE_IN_DEBIAN) quick T='$(or $(T),check/)' HARNESS_FLAGS='--without O2'
