"""The one way from files, a folder or an archive to a Submission."""
