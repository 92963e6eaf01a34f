"""Rules and terms, compiled for the kernel. Nothing here touches a store."""
