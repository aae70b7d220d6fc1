# The parts written in Rust: the plain and the checked runtime, arcrt-check and arcrt-heap. They need no clang.

NM ?= nm
OBJCOPY ?= objcopy
CARGO_TARGET_DIR ?= target

# Set by the builds for another CPU or a sanitizer.
RUST_TARGET :=
CARGO_ENV :=
# More variables, for the checked runtime alone.
CHECKED_ENV :=
# Another build, whose tools will do for this one.
TOOLS_FROM :=
CARGO_DIR := $(CARGO_TARGET_DIR)

SONAME := libobjc.so.4.6
RUNTIME := $(addprefix $(BUILD)/lib/,$(SONAME) libobjc.so libobjc.a)
CHECKED := $(BUILD)/lib/checked/$(SONAME)
CHECKER := $(CHECKED) $(BUILD)/bin/arcrt-check $(BUILD)/bin/arcrt-heap

CARGO_BUILD := $(strip $(CARGO_ENV) $(CARGO) build --release --target-dir $(CARGO_DIR) \
	$(RUST_TARGET:%=--target %))
CARGO_OUT := $(CARGO_DIR)/$(RUST_TARGET:%=%/)release

# cargo is called only when something has changed, so that `sudo make install` can do without it.
CARGO_SETTINGS := $(strip $(CARGO_BUILD) $(RUSTFLAGS) \
	$(foreach name,$(sort $(filter CARGO_PROFILE_%,$(.VARIABLES))),$(name)=$($(name))))
CARGO_INPUTS := Cargo.toml Cargo.lock .cargo/config.toml $(shell find crates -type f) $(BUILD)/obj/cargo-settings
ifneq ($(CARGO_SETTINGS),$(file <$(BUILD)/obj/cargo-settings))
.PHONY: $(BUILD)/obj/cargo-settings
endif
$(BUILD)/obj/cargo-settings:
	@mkdir -p $(@D) $(BUILD)/lib $(BUILD)/bin
	@echo '$(subst ','\'',$(CARGO_SETTINGS))' >$@

.PHONY: runtime checker
runtime: $(RUNTIME) ## Build the plain runtime alone, which needs no clang
checker: $(CHECKER)

# The two builds have one file name, so the plain one is made in a folder of its own.
PLAIN_OUT := $(CARGO_DIR)/plain/$(RUST_TARGET:%=%/)release
RUNTIME_INPUTS := $(CARGO_INPUTS) build.rs $(shell find src -name '*.rs')

# The plain runtime's loops are short, so level 3, unrolling and vectors add size there and no speed.
# The last flag keeps two tests as two jumps, as level 3 does in the pop of a pool.
PLAIN_ENV := CARGO_PROFILE_RELEASE_OPT_LEVEL=$(or $(CARGO_PROFILE_RELEASE_OPT_LEVEL),2) $(CARGO_ENV)
PLAIN_FLAGS := -Cno-vectorize-loops -Cllvm-args=-unroll-runtime=false -Cllvm-args=-x86-br-merging-base-cost=-1

$(BUILD)/lib/$(SONAME): $(filter-out src/check/% src/ffi/libc/% crates/%,$(RUNTIME_INPUTS)) make/runtime.mk
	$(strip $(PLAIN_ENV)) $(CARGO) rustc --release --target-dir $(CARGO_DIR)/plain $(RUST_TARGET:%=--target %) \
		--package arcrt --lib -- $(PLAIN_FLAGS)
	install -D $(PLAIN_OUT)/libobjc.so $@

$(CHECKED): $(RUNTIME_INPUTS) $(shell find tools/listener -type f)
	$(strip $(CHECKED_ENV) $(CARGO_BUILD)) --package arcrt --features checked
	install -D $(CARGO_OUT)/libobjc.so $@

$(BUILD)/lib/libobjc.so: | $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) $@

# The archive holds one object whose only global symbols are the shared library's exports. So no
# linker can drop its constructor, and its copy of Rust's std clashes with no other.
# ld leaves the imports of discarded code behind, no longer weak, so they are stripped.
# GNUstep Base or the program may also define the symbols that are made weak.
$(BUILD)/lib/libobjc.a: $(BUILD)/lib/$(SONAME) make/runtime.mk
	@$(NM) --dynamic --defined-only $< | cut -d ' ' -f 3 >$(BUILD)/obj/exports
	@sed 's/^/--undefined=/' $(BUILD)/obj/exports >$(BUILD)/obj/roots
	@$(LD) --relocatable --gc-sections --force-group-allocation --strip-debug @$(BUILD)/obj/roots \
		--whole-archive $(PLAIN_OUT)/libobjc.a -o $(BUILD)/obj/arcrt.o
	@$(OBJCOPY) --remove-section='.llvm*' $(BUILD)/obj/arcrt.o
	@$(NM) --undefined-only --portability $(BUILD)/obj/arcrt.o | cut -d ' ' -f 1 >$(BUILD)/obj/imports
	@$(OBJCOPY) --strip-unneeded-symbols=$(BUILD)/obj/imports --keep-global-symbols=$(BUILD)/obj/exports \
		--weaken-symbol=objc_enumerationMutation --weaken-symbol=NSCopyObject \
		--weaken-symbol=__objc_class_name_Object --weaken-symbol=__objc_class_name_NXConstantString \
		--weaken-symbol=._OBJC_REF_CLASS_Protocol $(BUILD)/obj/arcrt.o
	$(AR) rcs $@ $(BUILD)/obj/arcrt.o

ifdef TOOLS_FROM
$(BUILD)/bin/%: $(TOOLS_FROM)/bin/%
	install -D $< $@
else
$(BUILD)/bin/arcrt-check: $(shell find tools/arcrt-check -type f)
$(BUILD)/bin/arcrt-heap: $(shell find tools/arcrt-heap -type f)
$(BUILD)/bin/arcrt-check $(BUILD)/bin/arcrt-heap: $(CARGO_INPUTS) $(shell find tools/listener -type f)
	$(CARGO_BUILD) --package $(@F)
	install -D $(CARGO_OUT)/$(@F) $@
endif
