//! Flipping every bit. Which is faster without vectors, and which with them?

pub fn by_byte(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = !*byte;
    }
}

pub fn by_word(bytes: &mut [u8]) {
    let (words, rest) = bytes.as_chunks_mut::<8>();
    for word in words {
        *word = (!u64::from_ne_bytes(*word)).to_ne_bytes();
    }
    by_byte(rest);
}
