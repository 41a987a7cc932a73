module webapp

go 1.27.0

// The benchmark completes this list, and generates the deep copies, in its own copy of the module.
require sigs.k8s.io/controller-runtime v0.25.3
