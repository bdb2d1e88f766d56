package codec

import (
	"reflect"
	"testing"
	"time"
)

type sample struct {
	count int64
	on    bool
	when  time.Time
	name  string
	raw   []byte
	names []string
	next  *sample
}

func (s *sample) fields(c *Codec) {
	Number(c, &s.count)
	Flag(c, &s.on)
	Time(c, &s.when)
	Text(c, &s.name)
	Bytes(c, &s.raw)
	Texts(c, &s.names)
	Optional(c, &s.next, (*sample).fields)
}

func TestOnlyTheWholeEncodingReadsBack(t *testing.T) {
	want := sample{-1, true, time.Unix(-5, 7).UTC(), "caf\xe9\x00", []byte{0xff}, []string{"", "b"}, &sample{raw: []byte{}}}
	data := Encode(want.fields)
	var got sample
	if !Decode(data, got.fields) || !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v, want %+v", got, want)
	}
	for n := range data {
		if Decode(data[:n], new(sample).fields) {
			t.Errorf("%d of %d bytes were enough", n, len(data))
		}
	}
	if Decode(append(data, 0), new(sample).fields) {
		t.Error("a byte too many went unnoticed")
	}
}

func TestALengthBeyondTheDataAllocatesNothing(t *testing.T) {
	huge := uint64(1) << 60
	var list []string
	if Decode(Encode(func(c *Codec) { Number(c, &huge) }), func(c *Codec) { Texts(c, &list) }) || list != nil {
		t.Errorf("read a list of %d", len(list))
	}
}
