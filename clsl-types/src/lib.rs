//! What a clsl program tells its host.
#![no_std]
