OBJECTS ?= 10000000

$(BENCH)/leaks: benches/leaks.m | $(BENCH) $(BUILD)/lib/libarcrt-base.so
	$(CLANG) $(BENCH_OBJC_FLAGS) -Iinclude $< -larcrt-base $(BENCH_LINK) -o $@

.PHONY: bench-leaks
bench-leaks: $(BENCH_LIBRARY) $(BENCH)/leaks ## Time the search for leaks among OBJECTS objects
	@$(BENCH)/leaks $(OBJECTS)
