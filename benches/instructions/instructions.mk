# Checks that the fast paths and the library have not grown. They count instructions and bytes, which a
# busy host cannot move.

INSTRUCTIONS := $(BENCH)/instructions

$(INSTRUCTIONS)/operations: benches/instructions/operations.m $(BENCH_SUPPORT) | $(BENCH_LIBRARY) $(BUILD)/lib/libobjc.so
	@mkdir -p $(@D)
	$(CLANG) $(BENCH_OBJC_FLAGS) -Iinclude $^ $(BENCH_LINK) -o $@

.PHONY: test-instructions
test-instructions: $(INSTRUCTIONS)/operations $(BENCH_LIBRARY) | $(AFTER_SETUP) ## Check the fast paths' instruction counts, with callgrind
	@rm -f $(INSTRUCTIONS)/profile*
	@valgrind --quiet --tool=callgrind --compress-strings=no --compress-pos=no \
	    --callgrind-out-file=$(INSTRUCTIONS)/profile $<
	@awk -f benches/instructions/compare.awk benches/instructions/$(HOST).limits $(INSTRUCTIONS)/profile.*

.PHONY: test-size
test-size: $(BENCH_LIBRARY) ## Check that the plain runtime, stripped, is under 1,000,000 bytes
	@$(OBJCOPY) --strip-all $< $(BUILD)/obj/stripped.so
	@size=$$(stat -c %s $(BUILD)/obj/stripped.so); \
	    echo "$(SONAME), stripped, is $$size bytes, and must be under 1000000"; test $$size -lt 1000000
