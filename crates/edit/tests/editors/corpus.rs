//! Files as people save them. Where present, `servers` and `hooks` are maps, and `hooks.Stop` and `list` are lists.

use tackroom_edit::Format;

use crate::{File, JSON5};

const JSON: &[&str] = &[
    "",
    " \n\n",
    "// only\n",
    "// old Mac\r",
    "/* only */\n",
    "{}\n",
    "{ }\n",
    "{\n}\n",
    "{ /* c */ }\n",
    "{ // c\n}\n",
    "{\n  // c  \n\n}\n",
    "{\"a\":1}\n",
    "{ \"a\": 1, }\n",
    "{\"servers\":{},\"list\":[],\"hooks\":{\"Stop\":[{\"hooks\":[1]}]}}\n",
    "{ \"servers\": { }, \"list\": [ /* none */ ] }\n",
    "{ // mine\n\"u\":\"http://h/*x*/\", \"n\":1.0, }\n",
    "{\n  \"a\": 1 }\n",
    "{ \"a\": 1 // c\n}\n",
    "{\n  \"a\": 1 /* x\n y */ , // z\n\n  // last\n}\n// after\n",
    "{ \"a\": 1\n, \"servers\": { \"mine\": 1\n  , \"two\": 2\n  }\n}\n",
    "{\n\t\"servers\": {\n\t\t\"mine\": {\"command\": \"x\"}, // why\n\t},\n\t\"list\": [\n\t\t1, 2,\n\t],\n}\n",
    "{\n    \"big\": 123456789012345678901234567890,  \n    \"far\": 1e999,\n    \"servers\": {},\n    \"list\": [ ]\n}\n",
    "{\r\n  \"a\": 1,\n  \"a\": 2,\r\n  \"hooks\": {\n    \"Stop\": [{\n      \"k\": \"é\\ud800\"\n    }]\n  }\r\n}\n",
    "{servers: {mine: 'it\\'s', hex: 0xFF, half: .5,},\u{a0}'q': +Infinity}\n",
];

const TOML: &[&str] = &[
    "",
    " \n\n",
    "# only\n",
    "#:schema s.json\n[a]\nb = 1\n",
    "model = 'x' # why\nn = 1.0\nbig = 9_223_372_036_854_775_807\nday = 1979-05-27 07:32:00Z\n\n\n",
    "# top\n\n# on mine\n[servers.mine]\ncommand = \"x\"\n# args = []\n",
    "[servers]\n\n[other]\n",
    "servers.mine.command = 'x'\nother = 1\nservers.mine.args = []\nlist = [1, 2]\n",
    "servers = {}\nlist = []\nhooks = { Stop = [{ a = 1 }] }\n",
    "servers = { mine.a = 1, \"t w o\" = { b = '}' }, mine.b = 2 } # c\nlist = [\n  1, # one\n  2,\n]\n",
    "list = [ 'a' # c\n]\nhooks.Stop = []\n",
    "['servers' . \"mine\".env]\nA = '1'\n\n[other]\nx = 1\n\n  [servers.mine] # late\n  command = 'x'\n",
    "[[hooks.Stop]]\nmatcher = 'a'\n[[hooks.Stop.hooks]]\nc = 1\n\n[z]\n[[hooks.Stop]]\nmatcher = 'b'\n",
    "text = \"\"\"\n[servers.fake]\n# no comment \\\"\"\" \"\"\"\"\nraw = '''\n'' [x] '''\n\"a=b#\" = 'é'\n",
    "a = 1\r\n[features.sub]\nb = 2\r\n\n",
];

const YAML: &[&str] = &[
    "",
    " \n\n",
    "# only\n",
    "---\n",
    "%YAML 1.2\n---\na: 1\n...\n",
    "{}\n",
    "{\n  \"a\": 1,\n  \"servers\": {\"mine\":{\"k\":[1]}}\n}\n",
    "a: no # why\nn: 1.0\nbig: 123456789012345678901234567890\n1: one\n\n\n# end\n",
    "servers:\nlist: # none\nhooks:\n  # later\n\n  Stop:\n",
    "servers: {}\nlist: []\nhooks: { Stop: [ a, 'b' ], }\n",
    "servers:\n    # why\n    mine:\n        cmd: x\n        # args: []\n    # more\n\n# next\nz: 1\n",
    "list:\n- a\n- b: 1\n  c: 2\n- - x\nhooks:\n  Stop:\n  - hooks:\n    - 1\nz: !tag [a: b]\n",
    "base: &base\n  t: 30\nservers: &all\n  mine:\n    <<: *base\n  two: *base\n",
    "servers:\n  mine:\n    text: |\n      # no comment\n      key: x\n",
    "a: >- # folded\n  one\n\n  two\nservers:\n  mine: |+\n    kept\n\nb: |2\n    deep\n",
    "\"servers\":\n  'mine': \"a\n    # b: c\"\n  two: plain\n    goes on\n  url: http://h/#x é\n",
    "  a: 1\r\n  servers:\n    mine: [\r\n      1, # one\n      2\n    ]\n",
];

/// Each text as it is, without its final newline, and with CRLF and a BOM.
pub fn files() -> Vec<File> {
    let formats = [
        (JSON5, JSON, true),
        (Format::Toml, TOML, cfg!(feature = "toml")),
        (Format::Yaml, YAML, cfg!(feature = "yaml")),
    ];
    let mut files = Vec::new();
    for (format, texts, _) in formats.into_iter().filter(|&(_, _, is_built)| is_built) {
        for text in texts {
            let windows = format!("\u{feff}{}", text.replace("\r\n", "\n").replace('\n', "\r\n"));
            files.extend([text, text.trim_end_matches(['\r', '\n']), &windows].map(|text| File::new(format, text)));
        }
    }
    files
}
