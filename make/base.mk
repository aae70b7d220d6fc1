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

$(BUILD)/obj/base/%.m.o: src/base/%.m make/base.mk | $(AFTER_SETUP)
	@command -v $(CLANG) >/dev/null || { echo "libarcrt-base needs $(CLANG): run 'make setup'," \
		"or 'make runtime' for the runtime alone." >&2; exit 1; }
	@mkdir -p $(@D)
	$(CLANG) $(CLANG_FLAGS) $(OBJC_ABI_FLAGS) $(if $(filter %.arc.m,$<),-fobjc-arc) $(WARNINGS) \
		$(OBJCFLAGS) -fPIC -D_GNU_SOURCE= -Iinclude -MMD -MP -c $< -o $@

$(BUILD)/lib/$(BASE_SONAME): $(BASE_OBJECTS) | $(BUILD)/lib/$(SONAME)
	$(CLANG) $(CLANG_FLAGS) -shared -Wl,-soname,$(@F) -Wl,-rpath,'$$ORIGIN' -Wl,-z,nodelete $(LDFLAGS) \
		$^ $(BUILD)/lib/$(SONAME) -Wl,--as-needed -lm -o $@

$(BUILD)/lib/libarcrt-base.so: | $(BUILD)/lib/$(BASE_SONAME)
	ln -sf $(BASE_SONAME) $@

# One object, since a linker would drop a member that only adds a category or is found by name.
$(BUILD)/lib/libarcrt-base.a: $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@$(LD) --relocatable $^ -o $(BUILD)/obj/arcrt-base.o
	$(AR) rcs $@ $(BUILD)/obj/arcrt-base.o

-include $(BASE_OBJECTS:.o=.d)
