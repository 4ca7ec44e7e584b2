"""What every part stands on: settings, type aliases, threads and the machine's resources."""
