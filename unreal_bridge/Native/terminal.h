// A scene with a terminal in place of a headset: commands come in a line each, and what it would show goes out as JSON.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "dw_caption.h"
#include "dw_look.h"

inline std::string panelJson(const dw::Panel& panel) {
    std::string items;
    const std::string opening = panel.example ? ",{\"example\":" : ",{\"picture\":";
    for (const auto& picture : panel.pictures) items += opening + dw::jsonText(picture->key) + "}";
    for (const dw::Line& line : panel.lines) items += "," + dw::jsonText(line.text);
    return "[" + items.erase(0, 1) + "]";
}

inline std::string viewJson(const dw::Scene& scene, const dw::Look& look) {
    static const char* const kStatuses[] = {"unpaired", "connecting", "open", "lost"};
    const dw::State& state = scene.snapshot().state;
    const dw::Caption caption = scene.black() ? dw::Caption() : dw::captionOf(scene);
    return "{\"link\":" + dw::jsonText(kStatuses[static_cast<int>(scene.link().status())]) +
           dw::field("step", state.step) + dw::field("phase", dw::jsonText(state.phase)) +
           dw::field("action", dw::jsonText(state.action)) + dw::field("black", dw::jsonFlag(scene.black())) +
           dw::field("main", panelJson(caption.main)) + dw::field("card", panelJson(caption.card)) +
           dw::field("mark", panelJson(caption.mark)) +
           dw::field("particles", look.cloudVisible ? static_cast<int>(look.now.size()) : 0) +
           dw::field("triangles", look.solidity() > 0 ? static_cast<int>(look.solid->indices.size() / 3) : 0) + "}";
}

// Returns false for a command that it does not know.
inline bool obey(dw::Scene& scene, const std::string& verb, const std::string& argument, double now_s) {
    if (verb == "connect") scene.connect(argument);
    else if (verb == "press") scene.press(now_s);
    else if (verb == "speak") scene.speak(argument == "on");
    else if (verb == "flick") scene.flick(std::atoi(argument.c_str()));
    else if (verb == "undo") scene.undo();
    else if (verb == "drop") scene.drop();
    else if (verb == "word") scene.type(argument);
    else if (verb == "rate") scene.rate(std::atoi(argument.c_str()));
    else if (verb == "choose") scene.choose(argument, false);
    else if (verb == "interrupt") scene.interrupt();
    else return false;
    return true;
}

// Removes the first word of `line`, and returns it.
inline std::string takeWord(std::string& line) {
    const std::size_t space = line.find(' ');
    const std::string word = line.substr(0, space);
    line.erase(0, space == line.npos ? space : space + 1);
    return word;
}

inline void printLine(const std::string& line) {
    std::puts(line.c_str());
    std::fflush(stdout);
}
