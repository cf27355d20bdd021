"""A report is data. `redaction` removes hidden detail from it, and the rest only draw it."""
