// Checks signed checkpoints and proofs with Go's sumdb packages. Reads a JSON list of claims on
// standard input, and prints true or false for each.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// A claim is that Leaf is at Index in Note's tree or, if Old is set, that the tree extends Old's.
type claim struct {
	Key, Note, Old, Leaf string
	Index                int64
	Hashes               []tlog.Hash
}

// tlog.ParseTree takes only Go's own origin, so the lines are read here.
func open(signed, key string) (size int64, root tlog.Hash, err error) {
	verifier, err := note.NewVerifier(key)
	if err != nil {
		return
	}
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	if err != nil {
		return
	}
	lines := strings.Split(opened.Text, "\n")
	if size, err = strconv.ParseInt(lines[1], 10, 64); err == nil {
		root, err = tlog.ParseHash(lines[2])
	}
	return
}

func check(c claim) error {
	size, root, err := open(c.Note, c.Key)
	if err != nil {
		return err
	}
	if c.Old == "" {
		return tlog.CheckRecord(c.Hashes, size, root, c.Index, tlog.RecordHash([]byte(c.Leaf)))
	}
	oldSize, oldRoot, err := open(c.Old, c.Key)
	if err != nil {
		return err
	}
	return tlog.CheckTree(c.Hashes, size, root, oldSize, oldRoot)
}

func main() {
	var claims []claim
	if err := json.NewDecoder(os.Stdin).Decode(&claims); err != nil {
		panic(err)
	}
	for _, c := range claims {
		fmt.Println(check(c) == nil)
	}
}
