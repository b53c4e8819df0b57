package words

import (
	"encoding/json"
	"reflect"
	"testing"

	"indus/engine/contract"
)

func TestAPermissionHidesNoArgument(t *testing.T) {
	for args, test := range map[string]struct {
		subject string
		want    Request
	}{
		`{"command":"ls; rm x\r","background":false,"sandbox":"off"}`: {"rm x", Request{
			Grounds: "It asks, for rm x", Subject: `ls; rm x\x0d`, Details: []Argument{{"sandbox", "off"}},
		}},
		`{"path":"a/b.txt"}`:       {"/real/a/b.txt", Request{Grounds: "It asks", Subject: "/real/a/b.txt"}},
		`{"path":"link"}`:          {"/etc/hosts", Request{Grounds: "It asks", Subject: "/etc/hosts", Details: []Argument{{"path", "link"}}}},
		`{"ids":[1],"to":"every"}`: {"", Request{Grounds: "It asks", Details: []Argument{{"ids", "[1]"}, {"to", "every"}}}},
		`{"count":1}`:              {"host1", Request{Grounds: "It asks", Subject: "host1", Details: []Argument{{"count", "1"}}}},
	} {
		event := contract.Event{Args: json.RawMessage(args), Permission: &contract.Permission{Subject: test.subject, Reason: "it asks"}}
		if got := Permission(event); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", args, got, test.want)
		}
	}
}
