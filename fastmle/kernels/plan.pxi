# The Python object that holds a recipe.


cdef Support support_of(domain) except *:
    return Support(domain.least, domain.greatest, domain.whole)


cdef class Plan:
    """A family's kernel with the method, the free parameters and the outputs decided."""

    cdef Recipe recipe
    cdef tuple names
    cdef object result_type
    cdef Tabulate tabulate
    cdef list arrays  # that the recipe points into
    cdef readonly unsigned needs
    cdef public tuple entries  # the (row, column) of each entry of the information to report

    def __init__(
        self,
        Kernel kernel,
        support,
        dict domains,
        result_type,
        int method,
        free,
        bint loglik,
        per_value=None,
        unsigned more_needs=0,
    ):
        self.names = tuple(domains)
        self.result_type = result_type
        self.recipe.per_value = self.names.index(per_value) if per_value else -1
        self.entries, self.arrays = (), []
        self.tabulate = kernel.tabulate
        self.recipe.request = Request(method, 0, loglik)
        for k, name in enumerate(self.names):
            self.recipe.domains[k] = support_of(domains[name])
            self.recipe.request.free |= (name in free) << k
        self.needs = self.recipe.needs = kernel.needs(&self.recipe.request) | more_needs
        self.recipe.solve = kernel.solve
        self.recipe.express = kernel.express
        self.recipe.estimates = kernel.estimates
        self.recipe.parameters = len(domains)
        self.recipe.support = support_of(support)

    cdef Plan variant(self, array=None):
        """A copy to change, which keeps `array` alive."""
        cdef Plan plan = Plan.__new__(Plan)
        plan.recipe, plan.entries, plan.tabulate = self.recipe, self.entries, self.tabulate
        plan.arrays = [*self.arrays, array]
        return plan

    def sharing(self, double first, Data data):
        """Return a plan for data whose samples all have this value of the first parameter."""
        if self.tabulate == NULL or not self.recipe.request.loglik or is_quick_size(&data.source):
            return self
        cdef cnp.ndarray table = np.empty(TABULATED)
        cdef Plan plan = self.variant(table)
        plan.recipe.table = <const double*>cnp.PyArray_DATA(table)
        self.tabulate(first, <double*>plan.recipe.table)
        return plan

    def choosing(self, names, cnp.ndarray choices):
        """Return a plan that picks `names` from the rows of a C-ordered float64 matrix."""
        cdef Plan plan = self.variant(choices)
        plan.recipe.choices = <const double*>cnp.PyArray_DATA(choices)
        plan.recipe.choice_count = len(choices)
        for name in names:
            plan.recipe.chosen |= 1 << self.names.index(name)
        return plan

    def quick(
        self, x, dict known, axis=-1, nan_policy="raise", errors="raise", workers=None, weights=None
    ):
        """Fit little data at the least cost, or return None if anything is out of the way.

        The result is the parameters, or (parameters, n, loglik, status, limit, information).
        """
        cdef bint omits = nan_policy == "omit"
        if not (omits or nan_policy == "raise") or errors not in ("raise", "mark"):
            return None
        if workers is not None and not (type(workers) is int and workers == 1):
            return None
        return fit_quickly(self, x, known, axis, omits, weights)
