# A check that the fast paths have not grown. It counts instructions, which a busy host cannot move.

INSTRUCTIONS := $(BENCH)/instructions

$(INSTRUCTIONS)/operations: benches/instructions/operations.m $(BENCH_SUPPORT) | $(BENCH_LIBRARY)
	@mkdir -p $(@D)
	$(CLANG) $(BENCH_OBJC_FLAGS) -Iinclude $^ $(BENCH_LINK) -o $@

.PHONY: test-instructions
test-instructions: $(INSTRUCTIONS)/operations $(BENCH_LIBRARY) | $(AFTER_SETUP) ## Check the fast paths' instruction counts, with callgrind
	@rm -f $(INSTRUCTIONS)/profile*
	@valgrind --quiet --tool=callgrind --compress-strings=no --compress-pos=no \
	    --callgrind-out-file=$(INSTRUCTIONS)/profile $<
	@awk -f benches/instructions/compare.awk benches/instructions/$(HOST).limits $(INSTRUCTIONS)/profile.*
