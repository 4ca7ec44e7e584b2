"""What the commands share. Every other module of `fastvec.cli` is a command."""
