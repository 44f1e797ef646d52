"""What any program needs: errors, files, seeded draws and child processes. It knows nothing of games."""
