"""Files that become one record, or a thread of parts: the base class, PDF, DOCX and HTML."""
