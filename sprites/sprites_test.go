package sprites_test

import (
	"image"
	"image/color"
	"reflect"
	"strings"
	"testing"
	"time"

	"indus/sprites/spritetest"
)

const snail = `sprite "snail" {
  palette   = { s = "#aa6600", b = "#ffee9980" }
  footprint = [2, 1]
  animation "walk" {
    frame = "220ms"
    sheet = <<-PX
      .ss. .ss.

      bbbb .bbb
    PX
  }
}
`

func TestASheetIsCutIntoFrames(t *testing.T) {
	program, _ := spritetest.Load(t, snail)
	sprite := program.Sprites.Get("snail")
	walk := sprite.Animation("walk")
	if want := []string{".ss.bbbb", ".ss..bbb"}; !reflect.DeepEqual(walk.Frames, want) || sprite.Size() != image.Pt(4, 2) || walk.Frame != 220*time.Millisecond {
		t.Errorf("got %+v", walk)
	}
	if sprite.Footprint != image.Rect(1, 1, 3, 2) || sprite.Palette['b'] != (color.NRGBA{0xff, 0xee, 0x99, 0x80}) {
		t.Errorf("footprint %v, palette %v", sprite.Footprint, sprite.Palette)
	}
	saved, _ := spritetest.Load(t, "\ufeff"+strings.ReplaceAll(snail, "\n", "\r\n"))
	if got := saved.Sprites.Get("snail").Animation("walk").Frames; !reflect.DeepEqual(got, walk.Frames) {
		t.Errorf("with CRLF and a BOM: %q", got)
	}
}

func TestAMistakeIsReportedAtItsLine(t *testing.T) {
	for _, c := range []struct{ old, new, line, says string }{
		{"bbbb .bbb", "bbbb .bb", ":9", "Frame 2 is 3 wide"},
		{"bbbb .bbb", "bbbb", ":9", "number of frames"},
		{"bbbb .bbb", "bbxb .bbb", ":9", `no "x"`},
		{"bbbb .bbb", "bb█b .bbb", ":9", `no "█"`},
		{".ss. .ss.", strings.Repeat("s", 300), ":7", "at most 256"},
		{`"#aa6600"`, `"brown"`, ":2", "a colour such as"},
		{"{ s =", "{ ss =", ":2", "one ASCII character"},
		{"[2, 1]", "[2, 1, 3]", ":3", "[width, height]"},
		{"[2, 1]", "[2, 99999]", ":3", "above 256"},
		{`"220ms"`, `"0s"`, ":5", "at least 1ms"},
		{snail, "sprite \"cat\" {\n  palette = { o = \"#000000\" }\n}", ":2", "merge(super.palette"},
		{snail, "office \"loft\" {\n  pet = sprite.kat\n}", ":2", `"cat"`},
		{snail, "source \"x\" {\n  on \"tool_strat\" {}\n}", ":2", `"tool_start"`},
		{snail, "source \"x\" {\n  transcripts = \"~/[a\"\n  on \"waiting\" {}\n}", ":2", "glob"},
		{snail, "source \"x\" {}", ":1", "builtin or on"},
	} {
		program, _, problems := spritetest.Compile(t, strings.Replace(snail, c.old, c.new, 1))
		if program != nil || !strings.Contains(problems, "test.hcl"+c.line) || !strings.Contains(problems, c.says) {
			t.Errorf("%.40q: want %q at %s, got\n%s", c.new, c.says, c.line, problems)
		}
	}
}

func TestARecolouredKeyNoLongerVaries(t *testing.T) {
	program, _ := spritetest.Load(t, `sprite "punk" {
  extends = sprite.person
  palette = merge(super.palette, { h = "#00ff00" })
}`)
	punk := program.Sprites.Get("punk")
	for _, variety := range punk.Varieties {
		if got, want := punk.Varies(variety), variety.Name != "hair"; got != want {
			t.Errorf("%s varies: %v", variety.Name, got)
		}
	}
}

func TestEveryBundledPersonaHasALookOfItsOwn(t *testing.T) {
	program, _ := spritetest.Load(t, "")
	worn := map[string]string{}
	for _, agent := range program.Agents.All() {
		sprite := program.Sprites.Get(agent.Sprite)
		if sprite == nil {
			t.Errorf("agent.%s has no sprite", agent.Name)
			continue
		}
		hat := sprite.Animation("wear").Frames[0]
		if other, taken := worn[hat]; taken {
			t.Errorf("%s looks like %s", agent.Name, other)
		}
		worn[hat] = agent.Name
	}
}

func TestTheDefaultPersonHasEveryAnimation(t *testing.T) {
	program, _ := spritetest.Load(t, "")
	for _, office := range program.Offices.All() {
		person := program.Sprites.Get(office.People[0])
		wanted := strings.Fields("idle walk walk_away sit type think wait doze")
		for _, sprite := range program.Sprites.All() {
			wanted = append(wanted, sprite.Pastime)
		}
		for _, name := range wanted {
			if person.Animation(name) == nil {
				t.Errorf("sprite.%s has no %q", person.Name, name)
			}
		}
	}
}

// BenchmarkCompile is a start whose configuration has a sprite, and so compiles all the art.
func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		spritetest.Load(b, snail)
	}
}
