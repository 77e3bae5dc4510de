//! The omp backend.
