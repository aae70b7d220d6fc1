# libarcrt-foundation, from every Objective-C file in src/foundation.

# Only the library's users get this flag, so that its Foundation.h never hides GNUstep's.
FOUNDATION_INCLUDE := -Iinclude/foundation

FOUNDATION_SONAME := libarcrt-foundation.so.0
# libarcrt-base exports none of its helper functions, so this library has its own copy of them.
FOUNDATION_OBJECTS := $(patsubst src/%,$(BUILD)/obj/%.o,$(wildcard src/foundation/*.m) \
	src/base/Support.m src/base/Text.m)
FOUNDATION := $(addprefix $(BUILD)/lib/,$(FOUNDATION_SONAME) libarcrt-foundation.so libarcrt-foundation.a)

.PHONY: foundation
foundation: $(FOUNDATION)

$(BUILD)/obj/foundation/%.m.o: src/foundation/%.m make/base.mk | $(AFTER_SETUP)
	$(call compile_library_source,$(FOUNDATION_INCLUDE))

$(BUILD)/lib/$(FOUNDATION_SONAME): $(FOUNDATION_OBJECTS) | $(BUILD)/lib/$(BASE_SONAME)
	$(call link_library,$(BUILD)/lib/$(BASE_SONAME))

$(BUILD)/lib/libarcrt-foundation.so: | $(BUILD)/lib/$(FOUNDATION_SONAME)
	ln -sf $(FOUNDATION_SONAME) $@

$(BUILD)/lib/libarcrt-foundation.a: $(FOUNDATION_OBJECTS)
	$(archive_library)

-include $(FOUNDATION_OBJECTS:.o=.d)
