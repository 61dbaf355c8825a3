// Copies an sRGB picture into the viewport.

@group(0) @binding(0) var picture: texture_2d<f32>;

struct Corner {
    @builtin(position) clip: vec4<f32>,
    @location(0) place: vec2<f32>,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let place = vec2(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4(place.x * 2.0 - 1.0, 1.0 - place.y * 2.0, 0.0, 1.0), place);
}

fn color(place: vec2<f32>) -> vec3<f32> {
    let size = textureDimensions(picture);
    return textureLoad(picture, min(vec2<u32>(place * vec2<f32>(size)), size - 1u), 0).rgb;
}

@fragment
fn as_it_is(in: Corner) -> @location(0) vec4<f32> {
    return vec4(color(in.place), 1.0);
}

@fragment
fn to_linear(in: Corner) -> @location(0) vec4<f32> {
    let srgb = color(in.place);
    return vec4(select(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, srgb < vec3(0.04045)), 1.0);
}
