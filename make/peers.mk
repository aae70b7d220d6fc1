# The tests that need a library from outside the project. Each variable is the prefix of an
# installed one. Without it, `make test` leaves those tests out and says so.

LIBDISPATCH ?=
GNUSTEP ?=
HARNESS += $(if $(LIBDISPATCH),--libdispatch '$(LIBDISPATCH)') $(if $(GNUSTEP),--gnustep '$(GNUSTEP)')

# $(call test_with,peer,variable,what it is)
test_with = $(if $($2),$(HARNESS) $(if $(QUICK),--quick) --only-with $1 $(T),\
	echo "Skipped: make $@ needs $2=, the prefix of an installed $3.")

.PHONY: test-dispatch test-gnustep test-programs
test-dispatch: all | $(AFTER_SETUP) ## Run the tests that use libdispatch, in LIBDISPATCH=prefix
	@$(call test_with,libdispatch,LIBDISPATCH,libdispatch)

test-gnustep: all | $(AFTER_SETUP) ## Run the tests that use GNUstep Base, in GNUSTEP=prefix
	@$(call test_with,gnustep,GNUSTEP,GNUstep Base)

test-programs: all | $(AFTER_SETUP) ## Compare programs from Debian on GCC's runtime, on arcrt and under the checks
	@c_tests/installed/run $(BUILD)
