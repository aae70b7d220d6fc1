# libarcrt-foundation, from src/foundation. libarcrt-base is another name for it.

# For every call of clang. Set by the builds for another CPU or a sanitizer.
CLANG_FLAGS :=

OBJC_ABI_FLAGS := -fobjc-runtime=gnustep-2.0 -fblocks -fexceptions -fobjc-exceptions
# A newer clang's warnings fail the tests, but must not stop an install. IMPs are made to be cast.
WARNINGS ?= -Wall -Wextra -Wno-cast-function-type $(if $(filter test quick,$(MAKECMDGOALS)),-Werror)
# valgrind 3.19 cannot read clang's DWARF 5.
OBJCFLAGS ?= -O2 -gdwarf-4

# Only the library's users get these flags, so that its Foundation.h never hides GNUstep's.
FOUNDATION_INCLUDE := -Iinclude/foundation -Iinclude/darwin

FOUNDATION_SONAME := libarcrt-foundation.so.0
FOUNDATION_OBJECTS := $(patsubst src/%,$(BUILD)/obj/%.o,$(wildcard src/foundation/*.m src/foundation/*/*.m))
FOUNDATION := $(foreach name,foundation base,$(addprefix $(BUILD)/lib/libarcrt-$(name),.so.0 .so .a))

.PHONY: foundation
foundation: $(FOUNDATION)

# The designated initializers are marked for subclasses. A class cluster's own return other objects.
$(BUILD)/obj/foundation/%.m.o: src/foundation/%.m make/foundation.mk | $(AFTER_SETUP)
	@command -v $(CLANG) >/dev/null || { echo "libarcrt-foundation needs $(CLANG): run 'make setup'," \
		"or 'make runtime' for the runtime alone." >&2; exit 1; }
	@mkdir -p $(@D)
	$(CLANG) $(CLANG_FLAGS) $(OBJC_ABI_FLAGS) $(WARNINGS) $(OBJCFLAGS) -fPIC -fno-plt -D_GNU_SOURCE= \
		-Wno-objc-designated-initializers -Iinclude $(FOUNDATION_INCLUDE) -iquote src/foundation \
		-MMD -MP -c $< -o $@

# The Rust part, as one object with only what its exports need. Those are its only global symbols,
# so its copy of Rust's std clashes with no other.
CODECS := $(BUILD)/obj/foundation/codecs.o
$(CODECS): $(CARGO_INPUTS) $(shell find src/foundation/codecs -type f) make/foundation.mk
	$(CARGO_BUILD) --package arcrt-codecs
	@mkdir -p $(@D)
	@grep -oE '\b(utf8|base64|unicode)_[a-z_]+' src/foundation/codecs/Codecs.h >$@.exports
	@$(LD) --relocatable --gc-sections --force-group-allocation --strip-debug \
		$$(sed 's/^/--require-defined=/' $@.exports) $(CARGO_OUT)/libarcrt_codecs.a -o $@
	@$(OBJCOPY) --remove-section='.llvm*' $@
	@$(NM) --undefined-only --portability $@ | cut -d ' ' -f 1 >$@.imports
	@$(OBJCOPY) --strip-unneeded-symbols=$@.imports --keep-global-symbols=$@.exports $@

$(BUILD)/lib/$(FOUNDATION_SONAME): $(FOUNDATION_OBJECTS) $(CODECS) | $(BUILD)/lib/$(SONAME)
	$(CLANG) $(CLANG_FLAGS) -shared -Wl,-soname,$(@F) -Wl,-rpath,'$$ORIGIN' -Wl,-z,nodelete $(LDFLAGS) \
		$^ $(BUILD)/lib/$(SONAME) -Wl,--as-needed -lm -o $@

$(BUILD)/lib/libarcrt-foundation.so: | $(BUILD)/lib/$(FOUNDATION_SONAME)
	ln -sf $(FOUNDATION_SONAME) $@

# One object, since a linker would drop a member that only adds a category or is found by name.
# Its helpers, whose names are in lower case, are made local so that they clash with no program's.
$(BUILD)/lib/libarcrt-foundation.a: $(FOUNDATION_OBJECTS) $(CODECS)
	@mkdir -p $(@D)
	@$(LD) --relocatable $^ -o $(BUILD)/obj/arcrt-foundation.o
	@$(OBJCOPY) --wildcard --localize-symbol='!arcrt_*' --localize-symbol='[[:lower:]]*' \
		$(BUILD)/obj/arcrt-foundation.o
	$(AR) rcs $@ $(BUILD)/obj/arcrt-foundation.o

$(BUILD)/lib/libarcrt-base.%: $(BUILD)/lib/libarcrt-foundation.%
	ln -sf $(<F) $@

-include $(FOUNDATION_OBJECTS:.o=.d)
