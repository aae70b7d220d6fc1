# The harness runs every example as a test. This file builds those that `make demo` shows.

DEMOS := $(addprefix $(BUILD)/demo/,word_count first_program setter_race)
DEMO_LIBRARIES := -larcrt-foundation -lobjc
$(BUILD)/demo/word_count: DEMO_LIBRARIES := $(FOUNDATION_INCLUDE) $(DEMO_LIBRARIES)

$(DEMOS): $(BUILD)/demo/%: examples/%.arc.m $(FOUNDATION) $(RUNTIME) | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(CLANG) $(CLANG_FLAGS) $(OBJC_ABI_FLAGS) -fobjc-arc $(WARNINGS) $(OBJCFLAGS) -pthread -Iinclude $< \
		-L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' $(DEMO_LIBRARIES) -o $@

.PHONY: demo
demo: all $(DEMOS) ## Run two ARC programs and show the setter race
	@printf '\n== Collections (examples/word_count.arc.m)\n'
	@$(BUILD)/demo/word_count
	@printf '\n== A weak property (examples/first_program.arc.m)\n'
	@$(BUILD)/demo/first_program
	@printf '\n== The setter race (examples/setter_race.arc.m)\n'
	@$(BUILD)/demo/setter_race
