# The soak: one of the tests, built apart so that it can run for long and show its progress.

SOAK_SECONDS ?= 60
SOAK := $(BUILD)/soak
SOAK_COMPILE = $(CLANG) $(OBJC_ABI_FLAGS) $(WARNINGS) $(OBJCFLAGS) -D_GNU_SOURCE= -pthread -Iinclude \
	-Ic_tests/support $< -L$(BUILD)/lib -Wl,-rpath,$(abspath $(BUILD)/lib) -larcrt-base -lobjc -o $@

$(SOAK)/mixed_work: c_tests/soak/mixed_work.arc.m $(wildcard c_tests/support/*.h) $(FOUNDATION) | $(RUNTIME)
	@mkdir -p $(@D)
	$(SOAK_COMPILE) -fobjc-arc -fobjc-arc-exceptions -ldl

$(SOAK)/libvisitor.so: c_tests/soak/parts/visitor.m $(FOUNDATION) | $(RUNTIME)
	@mkdir -p $(@D)
	$(SOAK_COMPILE) -shared -fPIC

.PHONY: soak
soak: $(SOAK)/mixed_work $(SOAK)/libvisitor.so ## Run 16 threads of mixed work for SOAK_SECONDS (60)
	@TEST_MODE=, TEST_DIR=$(abspath $(SOAK)) $< '$(strip $(SOAK_SECONDS))'
