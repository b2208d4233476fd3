// Rust: iterators, enums, trait objects, bounds checks and drops.

pub enum Token {
    Number(u32),
    Word(usize),
    Other(u8),
}

pub trait Sink {
    fn take(&mut self, token: Token) -> Result<(), u8>;
}

pub fn scan(mut text: &[u8], sink: &mut dyn Sink) -> Result<usize, u8> {
    let mut count = 0;
    while let Some(&first) = text.first() {
        let length = text.iter().take_while(|c| c.is_ascii_alphanumeric()).count();
        sink.take(match first {
            b'0'..=b'9' => Token::Number(
                text[..length].iter().fold(0, |n: u32, c| n.wrapping_mul(10) + u32::from(c & 15)),
            ),
            _ if length > 0 => Token::Word(length),
            _ => Token::Other(first),
        })?;
        text = &text[length.max(1)..];
        count += 1;
    }
    Ok(count)
}

pub fn peaks(values: &[i32]) -> Vec<usize> {
    let mut found = Vec::new();
    for (at, window) in values.windows(3).enumerate() {
        if window[1] > window[0] && window[1] > window[2] {
            found.push(at + 1);
        }
    }
    found
}
