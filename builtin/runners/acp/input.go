package acp

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"indus/engine/contract"
)

// inputOf turns an editor's prompt into an input. A linked file is attached under the same rules as any other.
func inputOf(blocks []sdk.ContentBlock) (input contract.Input, err error) {
	for _, block := range blocks {
		part := contract.Part{Type: contract.PartText}
		switch {
		case block.Text != nil:
			part.Text = block.Text.Text
		case block.Image != nil:
			part.Type, part.MediaType = contract.PartImage, block.Image.MimeType
			part.Data, err = base64.StdEncoding.DecodeString(block.Image.Data)
		case block.ResourceLink != nil:
			part = linked(block.ResourceLink.Uri)
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			resource := block.Resource.Resource.TextResourceContents
			part.Text, part.Added = resource.Uri+"\n"+fenced("", resource.Text), true
		case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			part.Type = contract.PartImage
			part.Data, err = base64.StdEncoding.DecodeString(block.Resource.Resource.BlobResourceContents.Blob)
		default:
			return nil, fmt.Errorf("%w: a prompt may hold text, images and files", contract.ErrBadParams)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: an image is not in base64: %w", contract.ErrBadParams, err)
		}
		input = append(input, part)
	}
	return input, nil
}

// linked attaches a file. A folder or a page is only named.
func linked(uri string) contract.Part {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return contract.Part{Type: contract.PartText, Text: uri}
	}
	path := parsed.Path
	if onDrive := strings.TrimPrefix(path, "/"); filepath.VolumeName(onDrive) != "" {
		path = filepath.FromSlash(onDrive)
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return contract.Part{Type: contract.PartFile, Text: path}
	}
	return contract.Part{Type: contract.PartText, Text: path}
}
