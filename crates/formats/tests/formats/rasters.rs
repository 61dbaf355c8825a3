//! Decoding pictures.

use manyworlds_formats::decode_raster;

const PNG: &[u8] = include_bytes!("files/red-blue.png");
const JPEG: &[u8] = include_bytes!("files/red-blue.jpg");

#[test]
fn png_and_jpeg_give_the_pixels_that_were_written() {
    for (bytes, opacity) in [(PNG, 51), (JPEG, 255)] {
        let raster = decode_raster("picture", bytes).unwrap();
        assert_eq!((raster.width, raster.height, raster.pixels.len()), (32, 16, 512));
        for (at, expected) in [(0, [255, 0, 0, 255]), (511, [0, 0, 255, opacity])] {
            let pixel = raster.pixels[at];
            assert!(pixel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3), "{pixel:?}");
        }
    }
}

#[test]
fn picture_that_is_cut_short_is_refused_by_name() {
    for bytes in [PNG, JPEG] {
        // The last 20 bytes of a PNG are checksums and an empty chunk.
        let end = bytes.len() - if bytes == PNG { 24 } else { 0 };
        for length in 0..end {
            let message = decode_raster("label", &bytes[..length]).unwrap_err().to_string();
            assert!(message.starts_with("label: "), "{message}");
        }
    }
}

#[test]
fn picture_of_too_many_pixels_is_refused_before_it_is_decoded() {
    let mut bytes = JPEG.to_vec();
    let frame = bytes.windows(2).position(|pair| pair == [0xff, 0xc0]).unwrap();
    bytes[frame + 5..frame + 9].fill(0xf0);
    let message = decode_raster("vast.jpg", &bytes).unwrap_err().to_string();
    assert_eq!(message, "vast.jpg: too large: the limit is 67108864 pixels");
}
