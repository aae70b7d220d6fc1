# libarcrt-base, from every Objective-C file in src/base.

# For every call of clang. Set by the builds for another CPU or a sanitizer.
CLANG_FLAGS :=

OBJC_ABI_FLAGS := -fobjc-runtime=gnustep-2.0 -fblocks -fexceptions -fobjc-exceptions
# A newer clang's warnings fail the tests, but must not stop an install. IMPs are made to be cast.
WARNINGS ?= -Wall -Wextra -Wno-cast-function-type $(if $(filter test quick,$(MAKECMDGOALS)),-Werror)
# valgrind 3.19 cannot read clang's DWARF 5.
OBJCFLAGS ?= -O2 -gdwarf-4

BASE_SONAME := libarcrt-base.so.0
BASE_OBJECTS := $(patsubst src/%,$(BUILD)/obj/%.o,$(wildcard src/base/*.m))
BASE := $(if $(BASE_OBJECTS),$(addprefix $(BUILD)/lib/,$(BASE_SONAME) libarcrt-base.so libarcrt-base.a))

.PHONY: base
base: $(BASE)

# These three recipes also serve libarcrt-foundation. The argument is more flags or libraries.
define compile_library_source
	@command -v $(CLANG) >/dev/null || { echo "libarcrt-$(notdir $(@D)) needs $(CLANG): run 'make setup'," \
		"or 'make runtime' for the runtime alone." >&2; exit 1; }
	@mkdir -p $(@D)
	$(CLANG) $(CLANG_FLAGS) $(OBJC_ABI_FLAGS) $(if $(filter %.arc.m,$<),-fobjc-arc) $(WARNINGS) \
		$(OBJCFLAGS) -fPIC -fno-plt -D_GNU_SOURCE= -Iinclude $1 -MMD -MP -c $< -o $@
endef

define link_library
	$(CLANG) $(CLANG_FLAGS) -shared -Wl,-soname,$(@F) -Wl,-rpath,'$$ORIGIN' -Wl,-z,nodelete $(LDFLAGS) \
		$^ $1 $(BUILD)/lib/$(SONAME) -Wl,--as-needed -lm -o $@
endef

# One object, since a linker would drop a member that only adds a category or is found by name.
# Its helpers, whose names are in lower case, are made local so that they clash with no program's.
define archive_library
	@mkdir -p $(@D)
	@$(LD) --relocatable $^ -o $(BUILD)/obj/$(@F:lib%.a=%.o)
	@$(OBJCOPY) --wildcard --localize-symbol='!arcrt_*' --localize-symbol='[[:lower:]]*' \
		$(BUILD)/obj/$(@F:lib%.a=%.o)
	$(AR) rcs $@ $(BUILD)/obj/$(@F:lib%.a=%.o)
endef

$(BUILD)/obj/base/%.m.o: src/base/%.m make/base.mk | $(AFTER_SETUP)
	$(compile_library_source)

$(BUILD)/lib/$(BASE_SONAME): $(BASE_OBJECTS) | $(BUILD)/lib/$(SONAME)
	$(link_library)

$(BUILD)/lib/libarcrt-base.so: | $(BUILD)/lib/$(BASE_SONAME)
	ln -sf $(BASE_SONAME) $@

$(BUILD)/lib/libarcrt-base.a: $(BASE_OBJECTS)
	$(archive_library)

-include $(BASE_OBJECTS:.o=.d)
