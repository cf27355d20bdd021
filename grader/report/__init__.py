"""A report is data. `redaction` removes hidden detail from it, and the other modules only draw it."""
