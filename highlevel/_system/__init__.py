"""What programs ask of the machine around them: files, records and logs."""
