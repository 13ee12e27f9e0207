//! An HTTP service.
