# Written by symattn. `make` checks every theorem, and prints the axioms that each rests on.
# It needs Coq 8.16 with Interval and Coquelicot. On Debian 12:
#   apt-get install --no-install-recommends make coq libcoq-interval libcoq-coquelicot

COQC ?= coqc
CLAIMS := $(patsubst %.v,%.vo,$(wildcard claims/*.v))
SCRIPTS := $(patsubst %.v,%.vo,$(wildcard scripts/*.v))

.PHONY: all clean
.DELETE_ON_ERROR:

all: Symattn/Kernel.vo $(CLAIMS) $(SCRIPTS)
	@echo "Coq accepts all $(words $(CLAIMS)) theorems."

%.vo: %.v
	$(COQC) -q -noglob -w none -Q Symattn Symattn -Q claims Claims $<

$(CLAIMS): Symattn/Kernel.vo
$(SCRIPTS): $(CLAIMS)
Symattn/Numbers.vo Symattn/Gauss.vo: Symattn/Textbook.vo
Symattn/Terms.vo: Symattn/Numbers.vo
Symattn/Identities.vo: Symattn/Terms.vo
Symattn/Signs.vo: Symattn/Terms.vo Symattn/Gauss.vo
Symattn/Functions.vo Symattn/Sums.vo: Symattn/Signs.vo
Symattn/Spectral.vo: Symattn/Sums.vo
Symattn/Calculus.vo Symattn/Reading.vo: Symattn/Functions.vo Symattn/Sums.vo
Symattn/Kernel.vo: Symattn/Identities.vo Symattn/Calculus.vo Symattn/Spectral.vo Symattn/Reading.vo

clean:
	rm -f */*.vo */*.vok */*.vos */.*.aux .lia.cache .nia.cache .nra.cache
