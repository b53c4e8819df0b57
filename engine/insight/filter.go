package insight

import (
	"bytes"
	"io"
)

// Filter returns a writer that passes a stream on to out without the secrets that are known
// now, wherever the writes split them. Close passes on an end that only began like one.
func (r *Redactor) Filter(out io.Writer) io.WriteCloser {
	f := &filter{out: out}
	for _, secret := range r.known() {
		f.secrets = append(f.secrets, []byte(secret))
	}
	return f
}

type filter struct {
	out     io.Writer
	secrets [][]byte // the longest first
	held    []byte
}

func (f *filter) Write(data []byte) (int, error) {
	if len(f.secrets) == 0 {
		return f.out.Write(data)
	}
	f.held = append(f.held, data...)
	return len(data), f.release(f.undecided())
}

func (f *filter) Close() error { return f.release(len(f.held)) }

// undecided returns where the held bytes end in the start of a secret, or else their length.
func (f *filter) undecided() int {
	for at := max(0, len(f.held)-len(f.secrets[0])); at < len(f.held); at++ {
		for _, secret := range f.secrets {
			if rest := f.held[at:]; len(rest) < len(secret) && bytes.HasPrefix(secret, rest) {
				return at
			}
		}
	}
	return len(f.held)
}

// release passes on what begins before end.
func (f *filter) release(end int) error {
	var clean []byte
	at := 0
	for at < end {
		if size := f.secretAt(at); size > 0 {
			clean, at = append(clean, Redacted...), at+size
		} else {
			clean, at = append(clean, f.held[at]), at+1
		}
	}
	if f.held = append(f.held[:0], f.held[at:]...); len(clean) == 0 {
		return nil
	}
	_, err := f.out.Write(clean)
	return err
}

// secretAt returns the length of the secret that begins there, or zero.
func (f *filter) secretAt(at int) int {
	for _, secret := range f.secrets {
		if f.held[at] == secret[0] && bytes.HasPrefix(f.held[at:], secret) {
			return len(secret)
		}
	}
	return 0
}
