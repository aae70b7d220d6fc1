# The harness runs every example as a test. This file builds the two that `make demo` shows.

DEMOS := $(addprefix $(BUILD)/demo/,setter_race first_program)

$(DEMOS): $(BUILD)/demo/%: examples/%.arc.m $(BASE) $(RUNTIME) | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(CLANG) $(CLANG_FLAGS) $(OBJC_ABI_FLAGS) -fobjc-arc $(WARNINGS) $(OBJCFLAGS) -pthread -Iinclude $< \
		-L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -larcrt-base -lobjc -o $@

.PHONY: demo
demo: all $(DEMOS) ## Show the setter race and run an ARC program
	@printf '\n== The setter race (examples/setter_race.arc.m)\n'
	@$(BUILD)/demo/setter_race
	@printf '\n== An ARC program (examples/first_program.arc.m)\n'
	@$(BUILD)/demo/first_program
