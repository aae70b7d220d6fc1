# The harness runs every example as a test. This file builds those that `make demo` shows.

DEMOS := $(addprefix $(BUILD)/demo/,word_count first_program setter_race)
DEMO_LIBRARIES := -larcrt-foundation -lobjc
$(BUILD)/demo/word_count: DEMO_LIBRARIES := $(FOUNDATION_INCLUDE) $(DEMO_LIBRARIES)

$(DEMOS): $(BUILD)/demo/%: examples/%.arc.m $(FOUNDATION) $(RUNTIME) | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(CLANG) $(CLANG_FLAGS) $(OBJC_ABI_FLAGS) -fobjc-arc $(WARNINGS) $(OBJCFLAGS) -pthread -Iinclude $< \
		-L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' $(DEMO_LIBRARIES) -o $@

.PHONY: demo
demo: all $(DEMOS) ## Run two ARC programs, show the setter race, and check an installed program
	@printf '\n== Collections (examples/word_count.arc.m)\n'
	@$(BUILD)/demo/word_count
	@printf '\n== A weak property (examples/first_program.arc.m)\n'
	@$(BUILD)/demo/first_program
	@printf '\n== The setter race (examples/setter_race.arc.m)\n'
	@$(BUILD)/demo/setter_race
	@printf '\n== The checks on an installed program (GNUstep'"'"'s autogsdoc)\n'
	@if command -v autogsdoc >/dev/null; then \
		rm -rf $(BUILD)/demo/pages && mkdir $(BUILD)/demo/pages && \
		$(BUILD)/bin/arcrt-check -- autogsdoc -DocumentationDirectory $(BUILD)/demo/pages include/objc/Protocol.h 2>&1 | \
		grep -E '^(objc\[|arcrt-check)'; \
	else echo 'There is none. Install gnustep-base-runtime to see its leaks.'; fi
