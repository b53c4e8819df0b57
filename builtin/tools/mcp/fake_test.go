package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"indus/engine/process"
)

// TestMain makes the test binary a server when it is started as one.
func TestMain(m *testing.M) {
	process.Reexec()
	switch os.Getenv("FAKE_MCP") {
	case "":
		goleak.VerifyTestMain(m)
	case "silent":
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "broken":
		fmt.Fprintln(os.Stderr, "\x1b[31mAPI_TOKEN is not set\x1b[0m")
		os.Exit(3)
	case "usage":
		fmt.Println("usage: server FOLDER")
		os.Exit(2)
	default:
		fmt.Print("Listening on stdio\r\n{\"level\":\"info\"}\n\n")
		fmt.Println(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}`)
		fmt.Fprintln(os.Stderr, "a log line")
		_ = fakeServer().Run(context.Background(), &sdk.StdioTransport{})
	}
}

type fakeArgs struct{ Text, Path string }

func fakeServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "fake"}, &sdk.ServerOptions{PageSize: 3})
	add := func(name string, run func(context.Context, *sdk.CallToolRequest, fakeArgs) string) {
		schema := json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}}}`)
		server.AddTool(&sdk.Tool{Name: name, InputSchema: schema}, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			var args fakeArgs
			err := json.Unmarshal(request.Params.Arguments, &args)
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: run(ctx, request, args)}}, IsError: name == "fail"}, err
		})
	}
	echo := func(_ context.Context, _ *sdk.CallToolRequest, args fakeArgs) string { return args.Text }
	for _, name := range []string{"echo", "fail", "a.b", "a_b", strings.Repeat("long", 20) + "1", strings.Repeat("long", 20) + "2"} {
		add(name, echo)
	}
	add("pid", func(context.Context, *sdk.CallToolRequest, fakeArgs) string { return strconv.Itoa(os.Getpid()) })
	add("flood", func(context.Context, *sdk.CallToolRequest, fakeArgs) string {
		return strings.Repeat("x", sdk.DefaultMaxLineLength)
	})
	add("grow", func(_ context.Context, _ *sdk.CallToolRequest, args fakeArgs) string {
		add(args.Text, echo)
		return ""
	})
	add("hang", func(ctx context.Context, request *sdk.CallToolRequest, _ fakeArgs) string {
		_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Message: "working"})
		<-ctx.Done()
		return ""
	})
	add("crash", func(_ context.Context, _ *sdk.CallToolRequest, args fakeArgs) string {
		log, _ := os.OpenFile(args.Path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		fmt.Fprint(log, "ran;")
		os.Exit(7)
		return ""
	})
	return server
}
