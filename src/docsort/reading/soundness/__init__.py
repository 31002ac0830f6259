"""Telling a page that is blank from one whose picture is damaged.

Most decoders stop at damage in silence, and fill the rest of the picture with one colour. So the stored data
of a page that shows little is examined, codec by codec. Other pages pay only for `looks_unfinished`.
"""
