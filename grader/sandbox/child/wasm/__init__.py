"""What a child needs in WebAssembly, and only there."""
