//! Tracks, as trackers and spreadsheets save them.

use manyworlds_formats::{Files, Measured, Space, TrackOptions, Unit, UpAxis, read_track};
use nalgebra::{UnitQuaternion, Vector3};

const CLEAN: &str = "time,x,y,z\n0,1234.5,-2,0.25\n0.5,1.125,2,3\n";

fn read_with(bytes: impl AsRef<[u8]>, options: &TrackOptions) -> Result<Measured, String> {
    let mut files = Files::embedded([("a.csv".to_owned(), bytes.as_ref())]);
    read_track(&mut files, "a.csv", options, &mut Vec::new()).map_err(|error| error.to_string())
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Measured, String> {
    read_with(bytes, &TrackOptions::default())
}

#[test]
fn every_way_of_saving_a_track_reads_as_the_clean_one() {
    let expected = read(CLEAN).unwrap().rows;
    assert_eq!((expected[1].time, expected[0].position), (0.5, Some(Vector3::new(1234.5, -2.0, 0.25))));
    let texts = [
        "\u{feff}time,x,y,z\r\n0,1234.5,-2,0.25\r\n0.5,1.125,2,3\r\n,,,\r\n",
        "sep=;\nWurf 3, time x;;;\n\nTime;X;Y;Z\n0;1.234,5;−2;0,25\n0,5;1,125;2;3",
        "Z\tnote\tPosition Y\tT (s)\tpos_x\r3\t\"two\nlines\"\t2\t0.5\t1.125\r2.5E-1\t\t-2\t0\t1 234.5\r",
        "time,x,y,z\n\"0\",\"1,234.5\",-2,.25\ntime,x,y,z\n# lost here\n0.5, 1.125 ,+2,3.\n0.5,1.125,2,3",
        "time,x,y,z\ns,m,m,m\n0,\"1234,5\",-2,\"0,25\"\n\"0,5\",\"1,125\",2,3\n",
        "# time_ms   x  y  z\n  0  1234.5  -2  0.25\n500  1.125  2  3\n",
    ];
    let wide = [0xff, 0xfe].into_iter().chain(CLEAN.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    for bytes in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([wide]) {
        let text = String::from_utf8_lossy(&bytes);
        assert_eq!(read(&bytes).unwrap_or_else(|error| panic!("{error} in {text}")).rows, expected, "{text}");
    }
}

#[test]
fn blank_cells_are_not_measured() {
    let text = "time,x,y,z,qx,qy,qz,qw\n0,1,2,3,0,0,0,0\n1,,,,0,0,0,-1\n2,1,NaN,3\n3,#N/A,#N/A,#N/A,,,,";
    let mut files = Files::embedded([("a.csv".to_owned(), text.as_bytes())]);
    let mut warnings = Vec::new();
    let rows = read_track(&mut files, "a.csv", &TrackOptions::default(), &mut warnings).unwrap().rows;
    let measured: Vec<_> = rows.iter().map(|row| (row.position.is_some(), row.rotation.is_some())).collect();
    assert_eq!(measured, [(true, false), (false, true), (true, false), (false, false)]);
    assert_eq!((rows[2].blank_axes[0], warnings), ([false, true, false], vec![]));
}

#[test]
fn units_axes_and_frames_are_converted() {
    let text = "frame,body,x (cm),y [cm],z (mm),rx,ry,rz,gx (°/s),gy [rad/s],gz [rad/s]\n1001,a,1,2,3,0,0,90,180,0,2\n\
                1001,b,0,0,0\n1002,a,1,2,3\n";
    let space = Space { unit: Unit::Centimetres, up: UpAxis::Z };
    let options = TrackOptions { space, fps: Some(25.0), body: Some("a".into()) };
    let row = read_with(text, &options).unwrap().rows[0];
    assert_eq!((row.time, row.frame), (40.04, Some(1001.0)));
    assert!((row.position.unwrap() - Vector3::new(0.01, 0.003, -0.02)).norm() < 1e-15);
    assert!((row.gyro.unwrap() - Vector3::new(std::f64::consts::PI, 2.0, 0.0)).norm() < 1e-15);
    let plain = read_with("time,x,y,z\n0,1,2,3\n1,1,2,3", &options).unwrap().rows[0];
    assert_eq!(plain.position, Some(Vector3::new(0.01, 0.03, -0.02)));
    let about_up = UnitQuaternion::from_scaled_axis(Vector3::y() * 90f64.to_radians());
    assert!(row.rotation.unwrap().angle_to(&about_up) < 1e-7);
}

#[test]
fn faults_name_the_line_and_the_cause() {
    let faults = [
        ("", "a.csv: it is empty"),
        ("0,1,2,3\n1,1,2,3", "a.csv: no row names the columns"),
        ("time,x,y\n0,1,2", "a.csv:1: there is a column `x`, but no `z`"),
        ("time,x,y,z,tx\n", "a.csv:1: the columns `x` and `tx` mean the same"),
        ("time,x (px),y,z\n", "a.csv:1: `px` is no unit for `x`"),
        ("frame,x,y,z\n", "a.csv:1: there is no `time` column: add one, or give the `fps`"),
        ("time,x,y,z\n0,1,2,3\n1,1,two,3", "a.csv:3: in column `y`, `two` is not a number"),
        ("time,x,y,z\n#DIV/0!,1,2,3", "a.csv:2: in column `time`, `#DIV/0!` is not a number"),
        ("time,x,y,z\n0,1,2,inf", "a.csv:2: in column `z`, `inf` is not a number"),
        ("time,x,y,z\n0,1,2,1e300", "a.csv:2: in column `z`, `1e300` is too large"),
        ("time,x,y,z\n0,5,1,5,2,3", "a.csv:2: this row has more cells than there are headings"),
        (
            "time;x;y;z\n0;1,234;2;3\n1;1;2;3",
            "a.csv:2: in column `x`, `1,234` may have decimals or thousands",
        ),
        ("time,x,y,z\n0,1,2,3\n0,1,2,4", "a.csv:3: this row has the time of line 2"),
        ("time,x,y,z\n0,1,2,3\n,1,2,4", "a.csv:3: this row has no time"),
        ("time,qx,qy,qz,qw\n0,10,20,30,0", "a.csv:2: the quaternion has length 37.417"),
        ("time,body,x,y,z\n0,a,1,2,3\n0,b,1,2,3", "a.csv: it has several bodies, such as `a` and `b`"),
        ("time,x,y,z\n0,1,2,3\n1,,,", "a.csv: it needs two rows or more"),
    ];
    for (text, expected) in faults {
        let error = read(text).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_lone_quotation_mark_in_a_note_loses_no_rows() {
    for notes in
        [["", "\"", "", ""], ["\"", "", "\"", ""], ["\"", "\"", "\"", "\""], ["\"6 high", "", "\"a, b\"", ""]]
    {
        for separator in [",", ";", "\t"] {
            let rows = notes.iter().zip(0..).map(|(note, time)| format!("{time}|1|2|3|{note}\n"));
            let text = format!("time|x|y|z|note\n{}", String::from_iter(rows)).replace('|', separator);
            assert_eq!(read(&text).unwrap().rows.len(), 4, "{text}");
        }
    }
}

#[test]
fn a_unit_that_is_given_once_holds_for_its_whole_vector() {
    for headings in ["time,x (cm),y,z", "time,x,y,z_cm", "time,x,y,z\ns,,cm,"] {
        let rows = read(format!("{headings}\n0,100,200,300\n1,0,0,0")).unwrap().rows;
        assert_eq!(rows[0].position, Some(Vector3::new(1.0, 2.0, 3.0)), "{headings}");
    }
    let mut files = Files::embedded([("a.csv".to_owned(), &b"time,x (cm),y (mm),z\n0,1,2,3\n1,1,2,3"[..])]);
    let mut warnings = Vec::new();
    read_track(&mut files, "a.csv", &TrackOptions::default(), &mut warnings).unwrap();
    assert!(warnings[0].is_refusal && warnings[0].to_string().starts_with("a.csv:1: `z` has no unit"));
}

#[test]
fn a_track_in_a_plane_may_leave_its_other_columns_blank() {
    let rows = read("time,x,y,z,rx,ry,rz\n0,1,2,,,,90\n1,3,4,,,,0").unwrap().rows;
    assert_eq!(
        (rows[1].position, rows[1].blank_axes),
        (Some(Vector3::new(3.0, 4.0, 0.0)), Default::default())
    );
    assert!((rows[0].rotation.unwrap().scaled_axis().z.to_degrees() - 90.0).abs() < 1e-9);
}
