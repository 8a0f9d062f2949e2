"""The frozen checker of format 1 certificates: the kernel, reader and printer that wrote them.

Only replay loads it, and only for such a certificate. Nothing here changes but to mend a fault.
"""
