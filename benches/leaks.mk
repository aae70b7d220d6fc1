OBJECTS ?= 10000000
SHAPES ?= tree

$(BENCH)/shapes: benches/shapes.m | $(BENCH) $(BUILD)/lib/libarcrt-base.so
	$(CLANG) $(BENCH_OBJC_FLAGS) -Iinclude $< -larcrt-base $(BENCH_LINK) -o $@

$(BENCH)/leaks: benches/leaks.c | $(BENCH)
	$(CLANG) $(BENCH_FLAGS) $< -o $@

.PHONY: bench-leaks bench-tools
bench-leaks: $(BENCH_LIBRARY) $(CHECKED) $(BENCH)/leaks $(BENCH)/shapes ## Time the search for leaks among OBJECTS objects (SHAPES=all for more)
	@$(BENCH)/leaks $(BENCH)/shapes $(OBJECTS) $(if $(filter all,$(SHAPES)),$$($(BENCH)/shapes),$(SHAPES))

bench-tools: $(BENCH_LIBRARY) $(CHECKER) $(BENCH)/shapes ## Time each option of arcrt-check and each command of arcrt-heap
	@benches/options $(BUILD)/bin $(BENCH)/shapes
