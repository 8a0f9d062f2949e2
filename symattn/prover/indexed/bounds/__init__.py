"""Upper and lower bounds on a term, each with a proof that is made only if it is wanted."""
